"""Turns a model into a training step, and records it beside the model's inference."""

STEP = "step"
# Starts the name of each port that only the step has.
PREFIX = f"{STEP}."
