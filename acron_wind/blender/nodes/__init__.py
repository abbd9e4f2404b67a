"""Node trees, built from Python source."""
