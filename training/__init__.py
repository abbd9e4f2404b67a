"""Training the learned model. It is not part of the add-on."""
