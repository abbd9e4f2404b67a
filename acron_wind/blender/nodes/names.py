"""The names by which node trees find what the add-on has stored."""

COLUMNS = ("wind0", "wind1", "wind2", "wind3")
FREQUENCY_STEPS = tuple(f".acron_step{column}" for column in range(4))
"""The rank of each of a vertex's four frequencies, by which it looks up that one's motion."""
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
