"""What is kept on another tool's object while its plants sway out of step."""

from bpy.types import Object

from .keys import Key

RENDER_COPY = Key[Object]("acron_wind_render_copy")
"""On an instancer: the object that shows its instances in a render, in its place."""
PARTICLES = Key[list[int]]("acron_wind_particles")
"""On that instancer: the `persistent_uid` of each particle modifier whose render was turned off."""
IS_ANIMATED = Key[bool]("acron_wind_is_animated")
"""On that instancer, while it renders its own instances, since the copy could not follow them."""
IS_COPY = Key[bool]("acron_wind_is_render_copy")
MAKINGS = Key[str]("acron_wind_makings")
POINTS_SOURCE, NODES_SOURCE = Key[str]("acron_wind_points_from"), Key[str]("acron_wind_nodes_from")
"""On a render copy: digests of its instancers, and of what its points and nodes were made from."""
