// Acron Wind: the sway of a tree, as a function of its vertex columns, the wind and the time.
// SPDX-License-Identifier: MIT
//
// Call wind_tree_offset in a vertex shader and add the result to the object-space position.
// Everything here is in metres with Z up, as in Blender; an engine's wrapper converts.
// acron_wind/wind/formula.py is this file's twin, and the tests run one against the other.

const float WIND_TAU = 6.283185307179586;
const float WIND_CLOCK_SECONDS = 720.0;  // Divides the hour at which engine clocks wrap.
const float WIND_MAX_FLUTTER_HZ = 9.0;

// The wind at one moment, in world space. All zeros is still air.
struct WindAir {
    float time;          // Seconds.
    float speed;         // m/s.
    float gust;          // 0 leans, 1 swings.
    vec3 downwind;       // A level unit vector.
    vec3 travel;         // The integral of the air's velocity. It may be wrapped at 4096 m.
    float flutter;       // 1 is the physical amount.
    float loop_seconds;  // 0 is off.
};

// How a tree stands in the world: the columns of its object-to-world matrix.
struct WindStand {
    vec3 x_axis;
    vec3 y_axis;
    vec3 z_axis;
    vec3 place;
    float seed;  // 0 matches Blender. Up to 1 sets apart instances that share a place.
};

// What the air does to one tree at one moment. Directions are in object space.
struct WindStir {
    float period;
    float turn;   // How much of the period has passed, 0 to 1.
    float tempo;  // One over the tree's scale.
    vec3 place;
    float seed;
    vec3 downwind;
    vec3 crosswind;
    vec3 up;
    float lean;
    float swing;
    float flutter;
};

float wind_wave(float cycles) {
    return sin(fract(cycles) * WIND_TAU);
}

// The whole number of cycles in the period that comes nearest to a frequency.
float wind_cycles(WindStir now, float hertz) {
    return max(floor(hertz * now.period + 0.5), 1.0);
}

// -1 in a lull to 1 in a gust.
float wind_gust_front(vec3 place) {
    vec2 tile = place.xy / 4096.0;
    return (wind_wave(dot(tile, vec2(31.0, 6.0))) + wind_wave(dot(tile, vec2(-12.0, 49.0)))
        + wind_wave(dot(tile, vec2(52.0, 55.0))) + wind_wave(dot(tile, vec2(-78.0, 61.0)))) / 4.0;
}

vec3 wind_along_axes(WindStand stand, vec3 direction) {
    return vec3(
        dot(stand.x_axis, direction), dot(stand.y_axis, direction), dot(stand.z_axis, direction));
}

WindStir wind_stir(WindAir air, WindStand stand) {
    WindStir now;
    bool looping = air.loop_seconds > 0.0;
    now.period = looping ? air.loop_seconds : WIND_CLOCK_SECONDS;
    now.turn = (air.time - floor(air.time / now.period) * now.period) / now.period;
    now.place = stand.place;
    now.seed = stand.seed;

    float front;
    if (looping) {
        // The gusts of this pass fade into those of the one before.
        vec3 lap = air.downwind * (air.speed * now.period);
        vec3 upwind = stand.place - lap * now.turn;
        front = mix(wind_gust_front(upwind), wind_gust_front(upwind + lap), now.turn);
    } else {
        front = wind_gust_front(stand.place - air.travel);
    }
    float surge = 1.0 + air.gust * front * 0.6;
    float pressure = air.speed > 0.0 ? pow(air.speed / 6.0, 1.35) * surge : 0.0;
    now.lean = pressure * (1.0 - air.gust * 0.5) * 0.55;
    now.swing = pressure * air.gust * 0.27;
    now.flutter = air.flutter * surge * air.speed / (air.speed + 30.0);

    vec3 squares = max(vec3(1e-12), vec3(
        dot(stand.x_axis, stand.x_axis),
        dot(stand.y_axis, stand.y_axis),
        dot(stand.z_axis, stand.z_axis)));
    float scale = dot(sqrt(squares), vec3(1.0)) / 3.0;
    now.tempo = floor(256.0 / scale + 0.5) / 256.0;
    vec3 up = vec3(0.0, 0.0, 1.0);
    now.downwind = wind_along_axes(stand, air.downwind) / squares * scale;
    now.crosswind = wind_along_axes(stand, cross(up, air.downwind)) / squares * scale;
    now.up = wind_along_axes(stand, up) / squares * scale;
    return now;
}

// A tree's own phase, which changes smoothly as it is moved.
float wind_tree_phase(WindStir now, vec3 cycles_in_64_metres, float cycles_a_seed) {
    return dot(now.place, cycles_in_64_metres / 64.0) + now.seed * cycles_a_seed;
}

// A mode's motion for a weight of 1: downwind, crosswind and upwards.
// It is a damped oscillator's spectrum in five lines, which damping spreads apart.
vec3 wind_mode_motion(WindStir now, float hertz, float damping) {
    float cycles = wind_cycles(now, hertz * now.tempo);
    vec4 apart = floor(cycles * damping * vec4(0.75, 1.0, 2.0, 2.5) + 1.0);
    float centre = cycles * now.turn + fract(hertz * 317.0)
        + wind_tree_phase(now, vec3(5.0, 6.0, 3.0), 1.0);
    vec4 sides = (cycles + apart * vec4(-1.0, 1.0, -1.0, 1.0)) * now.turn
        + fract(hertz * vec4(761.0, 1223.0, 1847.0, 2539.0))
        + vec4(
            wind_tree_phase(now, vec3(-8.0, 10.0, -7.0), 2.0),
            wind_tree_phase(now, vec3(-9.0, 0.0, 12.0), 3.0),
            wind_tree_phase(now, vec3(3.0, -16.0, 9.0), 5.0),
            wind_tree_phase(now, vec3(12.0, 7.0, -15.0), 7.0));
    vec3 swing = vec3(1.0, 0.0, 0.25) * wind_wave(centre)
        + vec3(0.0, 0.35, 0.0) * wind_wave(centre + 0.25)
        + vec3(0.62, 0.35, -0.35) * wind_wave(sides.x)
        + vec3(0.58, -0.32, 0.4) * wind_wave(sides.y)
        + vec3(0.4, -0.25, 0.2) * wind_wave(sides.z)
        + vec3(0.36, 0.22, -0.25) * wind_wave(sides.w);
    return swing * now.swing + vec3(now.lean, 0.0, 0.0);
}

// The sum of a vertex's three modes, in object space. Limbs heave; a trunk does not.
vec3 wind_bend(WindStir now, vec4 wind2, vec4 wind3) {
    vec3 motion = wind_mode_motion(now, wind3.x, wind2.w) * vec3(wind2.x, wind2.x, 0.0)
        + wind_mode_motion(now, wind3.y, wind2.w) * wind2.y
        + wind_mode_motion(now, wind3.z, wind2.w) * wind2.z;
    return now.downwind * motion.x + now.crosswind * motion.y + now.up * motion.z;
}

// The offset of a point at `arm` from its anchor, as its leaf or twig turns about that.
vec3 wind_flutter(WindStir now, vec3 arm, float weight, float phase, float hertz) {
    float cycles = wind_cycles(now, min(hertz * now.tempo, WIND_MAX_FLUTTER_HZ));
    float first = cycles * now.turn + phase + wind_tree_phase(now, vec3(5.0, 6.0, 3.0), 1.0);
    float second = floor(cycles * 0.625 + 0.5) * now.turn + phase * 14.0
        + wind_tree_phase(now, vec3(-8.0, 10.0, -7.0), 2.0);
    float quiver = wind_wave(first) + wind_wave(second) * 0.5;
    vec3 axis = sin(fract(vec3(37.0, 37.0, 101.0) * phase + vec3(0.0, 0.25, 0.0)) * WIND_TAU);
    // A Gibbs vector turns rigidly at any size, without trigonometry.
    vec3 gibbs = axis * (quiver * weight * now.flutter * 0.5);
    vec3 swept = cross(gibbs, arm);
    return (swept + cross(gibbs, swept)) * (2.0 / (dot(gibbs, gibbs) + 1.0));
}

// wind0.y, for a mesh whose columns came as UV sets, which leave it out.
float wind_flutter_phase(vec3 anchor, float hertz) {
    float cycles = dot(fract(anchor * vec3(7.375, 11.625, 5.875)), vec3(1.0));
    return floor(fract(cycles + fract(hertz * 97.0)) * 1024.0) / 1024.0;
}

// How far the wind has moved a vertex from its rest position, in object space.
//   wind0  flutter weight, flutter phase, kind, branching level
//   wind1  anchor x, y, z
//   wind2  trunk, level-1 and level-2 weights, damping ratio
//   wind3  trunk, level-1, level-2 and flutter frequencies
vec3 wind_tree_offset(
        vec3 position, vec4 wind0, vec4 wind1, vec4 wind2, vec4 wind3,
        WindStand stand, WindAir air) {
    WindStir now = wind_stir(air, stand);
    return wind_bend(now, wind2, wind3)
        + wind_flutter(now, position - wind1.xyz, wind0.x, wind0.y, wind3.w);
}
