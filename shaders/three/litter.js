// Acron Wind: the falling leaves and petals of an exported model, and the carpet that they make.
// SPDX-License-Identifier: MIT

import {
  DoubleSide, Float32BufferAttribute, InstancedBufferGeometry, LOD, Matrix4, Mesh, MeshLambertMaterial,
  SRGBColorSpace, TextureLoader, Vector3,
} from "three";
import { CORE } from "./core.js";
import { FALLING } from "./falling.js";
import { instancedMeshes } from "./levels.js";
import { YEAR } from "./year.js";

const [LIFE, KNOTS, STEP, GUST_TILE] = [30, 18, 2, 4096];
// A larger change of the year in one frame is a cut, which the leaves in the air do not outlast.
const CUT = 0.02;
// In crown heights: how far the camera may go from a tree before it has no leaves to draw.
const FURTHEST = 12;

const SHARED = `${CORE}\n${YEAR}\n${FALLING}\nflat varying vec3 vFallingShade;\n`;
const VERTEX_HEAD = /* glsl */ `
uniform mat4 fallingStand;
uniform bool fallingIsCarpet;
vec3 falling_z_up(vec4 v) { return vec3(v.x, -v.z, v.y); }
vec3 falling_y_up(vec3 v) { return vec3(v.x, v.z, -v.y); }
`;
// The form's points are on Blender's axes.
const POSE = /* glsl */ `
FallingPose fallingPose = falling_pose(
    WindStand(falling_z_up(fallingStand[0]), -falling_z_up(fallingStand[2]), falling_z_up(fallingStand[1]),
        falling_z_up(fallingStand[3]), 0.0), gl_InstanceID, fallingIsCarpet);
vFallingShade = fallingPose.shade;
vec3 objectNormal = falling_y_up(falling_turned(fallingPose, vec3(0.0, 0.0, 1.0)));`;
const PLACE = /* glsl */ `
vec3 transformed = falling_y_up(fallingPose.place + falling_turned(fallingPose, position) * fallingPose.size);`;
// A far leaf's mipmaps would fade it under the cut-off.
const COLOUR = /* glsl */ `
vec4 fallingColour = falling_weathered(texture(map, vMapUv).rgb, vFallingShade);
diffuseColor *= vec4(fallingColour.rgb, textureLod(map, vMapUv, 1.0).a);`;
const GLOW = /* glsl */ `
#include <lights_fragment_end>
#if NUM_DIR_LIGHTS > 0
    float fallingBehind = max(-dot(normal, directionalLights[0].direction), 0.0) * fallingColour.a;
    reflectedLight.directDiffuse += directionalLights[0].color * fallingBehind * BRDF_Lambert(diffuseColor.rgb);
#endif`;

/** Gives each model at or below `root` that was exported with falling leaves a child that draws them. */
export function shedLeaves(root) {
  const models = [];
  root.traverse((node) => node.userData.acron_wind_falling && models.push(node));
  for (const model of models) {
    if (!model.children.some((child) => child.isFalling)) model.add(new Falling());
    model.children.find((child) => child.isFalling).findSources();
  }
}

/** It is a LOD only because the renderer tells those of the camera, before it draws their children. */
class Falling extends LOD {
  isFalling = true;
  name = "Falling";
  /** These three are factors on what Blender had. */
  amount = 1;
  carpet = 1;
  size = 1;

  #past = new Past();
  #drawn = new Map();
  #sources;
  #trees = [];
  #version;
  #nearby = [];
  #sortedFrom;

  /** For each plant: the node that it is in, and a forest's instances of that. They may then move anywhere. */
  findSources() {
    if (this.#sources) return;
    const named = new Map();
    this.parent.traverse((node) => named.has(node.userData.name) || named.set(node.userData.name, node));
    this.#sources = this.parent.userData.acron_wind_falling.plants.map(({ node: name }) => {
      const node = named.get(name);
      return node ? { node: node.parent.isLOD ? node.parent : node, instances: instancedMeshes(node)[0] } : {};
    });
  }

  update(camera) {
    const data = this.parent.userData.acron_wind_falling;
    this.#past.remember(globalThis[Symbol.for("acron_wind")]);
    this.findSources();
    this.#findTrees(data);
    const shares = this.#shares(data, this.worldToLocal(new Vector3().setFromMatrixPosition(camera.matrixWorld)));
    for (const [number, drawers] of this.#drawn) {
      if (shares.has(number)) continue;
      for (const drawer of drawers) drawer.dispose();
      this.#drawn.delete(number);
    }
    for (const [number, share] of shares) {
      if (!this.#drawn.has(number)) {
        const { kinds } = data.plants[number % data.plants.length];
        const pairs = kinds.map((kind) => [new Drawer(kind, false), new Drawer(kind, true)]);
        this.#drawn.set(number, pairs.flat());
        this.add(...pairs.flat());
      }
      const matrix = this.#stand(data, number, new Matrix4());
      for (const drawer of this.#drawn.get(number)) drawer.show(this, this.#past, matrix, [number, ...share]);
    }
  }

  // From the space that a tree grew in to the world. Its number counts the plants first.
  #stand({ plants }, number, matrix) {
    const plant = number % plants.length;
    const { node, instances } = this.#sources[plant];
    matrix.set(...plants[plant].stand, 0, 0, 0, 1);
    if (instances) matrix.premultiply(instance.fromArray(instances.instanceMatrix.array, (16 * (number - plant)) / plants.length));
    return matrix.premultiply((instances ?? node).matrixWorld);
  }

  // Where they are now, in this node's space. A tree that is hidden or gone sheds nothing.
  #findTrees(data) {
    const counts = this.#sources.map(({ node, instances }) => (isShown(node) ? (instances?.count ?? 1) : 0));
    const version = `${counts} ${this.#sources.map(({ instances }) => instances?.instanceMatrix.version)}`;
    if (data.is_forest && version === this.#version) return;
    const [matrix, toLocal] = [new Matrix4(), this.matrixWorld.clone().invert()];
    const treesOf = (count, plant) =>
      Array.from({ length: count }, (_, index) => {
        const number = plant + index * counts.length;
        const scale = this.#stand(data, number, matrix).premultiply(toLocal).getMaxScaleOnAxis();
        const height = scale && Math.max(data.plants[plant].height * scale, 2);
        return { number, height, foot: new Vector3().setFromMatrixPosition(matrix) };
      });
    [this.#trees, this.#version, this.#sortedFrom] = [counts.flatMap(treesOf), version, null];
  }

  // By tree: the share of its leaves that are drawn, and a factor that fades the furthest trees.
  #shares({ nearest_trees: wanted, is_forest: isForest }, eye) {
    const nearestFirst = (trees) => trees.map((tree) => [tree, tree.foot.distanceTo(eye)]).sort((a, b) => a[1] - b[1]);
    if (!this.#sortedFrom || eye.distanceTo(this.#sortedFrom) > 3) {
      this.#sortedFrom = eye;
      const isInReach = ({ foot, height }) => Math.max(Math.abs(foot.x - eye.x), Math.abs(foot.z - eye.z)) < FURTHEST * height + 3;
      this.#nearby = nearestFirst(this.#trees.filter(isInReach)).slice(0, 2 * wanted + 8).map(([tree]) => tree);
    }
    const nearby = nearestFirst(this.#nearby);
    const full = Math.min(nearby[Math.min(Math.floor(wanted / 10), nearby.length - 1)]?.[1], 25);
    const shares = new Map();
    for (const [{ number, height }, away] of nearby.slice(0, wanted)) {
      const furthest = Math.min(nearby[wanted]?.[1] ?? Infinity, FURTHEST * height);
      const share = isForest ? Math.min((full / Math.max(away, 1e-3)) ** 2 + 0.02, 1) : 1;
      if (away < furthest) shares.set(number, [share, Math.min(4 * (1 - away / furthest), 1)]);
    }
    return shares;
  }
}

const instance = new Matrix4();

function isShown(node) {
  return node?.visible && (node.isScene || isShown(node.parent));
}

/** The wind's last half minute. Each knot is set a step ahead, and never changes, so that a leaf that
 * has landed stays put. */
class Past {
  knots = [];
  latest = -Infinity;
  year = 0;

  remember({ uniforms }) {
    const [speed, gust, direction] = uniforms.windWeather.value[0];
    const [time, loop, x, y] = uniforms.windClock.value[0];
    const year = uniforms.windYear.value;
    const knotAt = (seconds) => {
      const metres = speed * (seconds - time);
      return [x + Math.cos(direction) * metres, y + Math.sin(direction) * metres, gust, year];
    };
    if (Math.abs(wrapped(year - this.year)) > CUT || Math.abs(time - this.latest) > STEP) {
      this.latest = (Math.floor(time / STEP) + 1) * STEP;
      this.knots = Array.from({ length: KNOTS }, (_, knot) => knotAt(this.latest - knot * STEP));
    } else if (time >= this.latest) {
      const knot = knotAt((this.latest += STEP));
      // The wind wraps its travel and its year. The older knots follow it round.
      const laps = [GUST_TILE, GUST_TILE, 1e9, 1].map((lap, at) => lap * Math.round((knot[at] - this.knots[0][at]) / lap));
      this.knots = [knot, ...this.knots.slice(0, -1).map((older) => older.map((value, at) => value + laps[at]))];
    }
    Object.assign(this, { time, loop, year, snow: uniforms.windSnow.value, numbers: this.knots.flat() });
  }
}

const pictures = new Map();

/** One tree's leaves or petals, in the air or on the ground. */
class Drawer extends Mesh {
  frustumCulled = false;
  receiveShadow = true;
  // The shader works in the world.
  matrixAutoUpdate = false;
  matrixWorldAutoUpdate = false;
  #uniforms;

  constructor({ uniforms, corners, picture }, isCarpet) {
    if (!pictures.has(picture)) {
      const texture = new TextureLoader().load(`data:image/png;base64,${picture}`);
      pictures.set(picture, Object.assign(texture, { colorSpace: SRGBColorSpace }));
    }
    const columns = (from, to) => new Float32BufferAttribute(corners.flatMap((row) => row.slice(from, to)), to - from);
    const geometry = new InstancedBufferGeometry().setAttribute("position", columns(0, 3)).setAttribute("uv", columns(3, 5));
    // The shader has its own normals, but without these the renderer would shade the faces flat.
    geometry.setAttribute("normal", geometry.attributes.position);
    super(geometry, new MeshLambertMaterial({ map: pictures.get(picture), alphaTest: 0.5, side: DoubleSide }));
    this.#uniforms = {};
    this.#set({ ...uniforms, falling_places: uniforms.falling_places.flat(), fallingIsCarpet: isCarpet });
    this.material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.#uniforms);
      shader.vertexShader = (SHARED + VERTEX_HEAD + shader.vertexShader)
        .replace("#include <beginnormal_vertex>", POSE)
        .replace("#include <begin_vertex>", PLACE);
      shader.fragmentShader = (SHARED + shader.fragmentShader)
        .replace("#include <map_fragment>", COLOUR)
        .replace("#include <lights_fragment_end>", GLOW);
    };
  }

  show({ amount, carpet, size }, past, stand, tree) {
    this.#set({
      falling_knots: past.numbers,
      falling_clock: [past.time, past.latest, STEP, past.loop],
      falling_time_of_year: [past.year, past.snow],
      falling_tree: tree,
      falling_factors: [amount, carpet, size],
      fallingStand: stand,
    });
    const { falling_counts: counts, falling_decay: decay, fallingIsCarpet: isCarpet } = this.#uniforms;
    const [rate, period] = [counts.value[0] * amount, past.loop || 720];
    const mayLinger = decay.value[2] > 0 || Math.abs(wrapped(past.knots.at(-1)[3] - past.year)) > 1e-4;
    const inAir = Math.min(Math.max(Math.round(rate * period), 1) / period, 2 * (rate + 1)) * LIFE + 2;
    const lying = counts.value[1] * carpet * Math.min(1.2 * tree[1] * tree[2], 1);
    this.geometry.instanceCount = Math.floor(isCarpet.value ? lying : inAir);
    this.visible = isCarpet.value ? this.#isDue(past, decay.value[0]) : rate > 0 && (mayLinger || this.#isDue(past, 0));
  }

  dispose() {
    this.removeFromParent();
    this.geometry.dispose();
    this.material.dispose();
  }

  raycast() {}

  // Whether it is the time of year, with a margin for a tree that is early or late.
  #isDue(past, lies) {
    const [[begins, , lasts], fixed] = [this.#uniforms.falling_dates.value, this.#uniforms.falling_kind.value[3]];
    return wrapped((fixed < 0 ? past.year : fixed) - begins + 0.03 - 0.5) + 0.5 < lasts + lies + 0.06;
  }

  #set(values) {
    for (const [name, value] of Object.entries(values)) (this.#uniforms[name] ??= {}).value = value;
  }
}

// From -0.5 to 0.5.
function wrapped(years) {
  return years - Math.round(years);
}
