from support.in_blender import empty_scene, small_impostors  # noqa: F401
