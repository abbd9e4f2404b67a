"""The numbers of a grown plant's materials."""

BARK, FOLIAGE, OWN_LEAF, TRIM, FLOWERS, FRUIT = range(6)
"""TRIM is a sheet of small things: ivy, moss, sawn wood and coconuts."""
