"""The names by which node trees find what the add-on has stored."""

COLUMNS = ("wind0", "wind1", "wind2", "wind3")
FREQUENCY_STEPS = (".acron_trunk_step", ".acron_limb_step", ".acron_branch_step")
"""For each mode, the rank of a vertex's frequency, by which it looks up that mode's motion."""
TINT = "tint"
PLAYBACK = "acron_wind_playback"
"""A scene's custom property: the wind as plain numbers, which outlive the add-on."""
PLAYBACK_SLOTS = (
    "speed",
    "gust",
    "direction",
    "flutter",
    "loop_seconds",
    "animated",
    "travel_x",
    "travel_y",
)
