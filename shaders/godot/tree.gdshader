// Acron Wind: bark and foliage for Godot 4, swaying by export layout 1. sway.gd sets it up.
// SPDX-License-Identifier: MIT

shader_type spatial;
render_mode cull_disabled;

#include "wind.gdshaderinc"

uniform sampler2D albedo_texture : source_color, filter_linear_mipmap_anisotropic;
uniform vec4 albedo_colour : source_color = vec4(1.0);
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap_anisotropic;
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap;
uniform float translucency : hint_range(0.0, 1.0) = 0.6;
uniform bool is_billboard;

// The wind, with Z up as in Blender. Left unset, it is still air.
group_uniforms wind;
uniform float wind_time;
uniform float wind_speed;
uniform float wind_gust;
uniform float wind_direction;
uniform vec2 wind_travel;
uniform float wind_flutter_scale;
uniform float wind_loop_seconds;
group_uniforms;

varying float is_leaf;

vec3 z_up(vec3 v) {
    return vec3(v.x, -v.z, v.y);
}

vec3 y_up(vec3 v) {
    return vec3(v.x, v.z, -v.y);
}

void vertex() {
    // UV sets 1 to 6 arrive as UV2, CUSTOM0, CUSTOM1 and CUSTOM2.xy.
    is_leaf = CUSTOM2.y > 0.0 ? 1.0 : 0.0;
    vec4 wind1 = vec4(CUSTOM1.zw, CUSTOM2.x, 0.0);
    vec4 wind2 = vec4(UV2, CUSTOM0.x, CUSTOM1.y);
    vec4 wind3 = vec4(CUSTOM1.x, CUSTOM0.zw, abs(CUSTOM2.y));
    vec4 wind0 = vec4(CUSTOM0.y, wind_flutter_phase(wind1.xyz, wind3.w), is_leaf, 0.0);

    WindStand stand = WindStand(
        z_up(MODEL_MATRIX[0].xyz), -z_up(MODEL_MATRIX[2].xyz), z_up(MODEL_MATRIX[1].xyz),
        z_up(MODEL_MATRIX[3].xyz), 0.0);
    WindAir air = WindAir(
        wind_time, wind_speed, wind_gust, vec3(cos(wind_direction), sin(wind_direction), 0.0),
        vec3(wind_travel, 0.0), wind_flutter_scale, wind_loop_seconds);
    VERTEX += y_up(wind_tree_offset(z_up(VERTEX), wind0, wind1, wind2, wind3, stand, air));
}

void fragment() {
    vec4 albedo = texture(albedo_texture, UV) * albedo_colour;
    ALBEDO = albedo.rgb * COLOR.rgb;
    // Mipmaps average leaves with the gaps between them, and would thin the crown with distance.
    vec2 texels = fwidth(UV) * vec2(textureSize(albedo_texture, 0));
    ALPHA = albedo.a * (1.0 + 0.05 * log2(max(max(texels.x, texels.y), 1.0)));
    if (is_billboard) {
        // Show only the plane that is nearly square to the view, as seen from above.
        vec3 up = VIEW_MATRIX[1].xyz;
        vec3 plane = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
        ALPHA *= step(0.9, abs(dot(plane, normalize(VIEW - up * dot(VIEW, up)))));
    }
    ALPHA_SCISSOR_THRESHOLD = 0.5;
    ROUGHNESS = texture(roughness_texture, UV).g;
    SPECULAR = 0.25;
    NORMAL_MAP = texture(normal_texture, UV).rgb;
    BACKLIGHT = vec3(1.0, 1.0, 0.4) * translucency * is_leaf;
    // A card's normal is the crown's, from whichever side the card is seen.
    if (!FRONT_FACING) {
        NORMAL = -NORMAL;
    }
}
