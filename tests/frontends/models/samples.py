"""Seeded inputs for a network."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SIDE = 256


def picture(random):
    """A crude portrait and a line of digits on a mottled ground.

    On white noise a trained detector's outputs are all but zero, which would test little.
    """
    ground = random.integers(90, 256, (5, 5, 3), np.uint8)
    canvas = Image.fromarray(ground).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(canvas)
    x, y = random.uniform(0.4, 0.6, 2) * SIDE
    size = random.uniform(0.17, 0.23) * SIDE

    def ellipse(right, down, width, height, colour):
        left, top = x + (right - width) * size, y + (down - height) * size
        pen.ellipse([left, top, left + 2 * width * size, top + 2 * height * size], colour)

    skin, dark = (215, 165, 135), (50, 35, 30)
    ellipse(0, 2.7, 1.9, 1.6, tuple(random.integers(20, 140, 3)))
    ellipse(0, 0.9, 0.35, 0.5, skin)
    ellipse(0, -0.25, 0.85, 0.95, dark)
    ellipse(0, 0.1, 0.72, 0.9, skin)
    for side in (-0.3, 0.3):
        ellipse(side, -0.3, 0.18, 0.03, dark)
        ellipse(side, -0.12, 0.12, 0.06, dark)
    ellipse(0, 0.25, 0.12, 0.06, (160, 110, 90))
    ellipse(0, 0.55, 0.25, 0.07, (150, 70, 70))
    pen.text((30, 6), str(random.integers(10**7, 10**8)), "black", ImageFont.load_default(36))
    return canvas


def channel_axis(shape):
    """None unless the shape is that of one image."""
    if len(shape) != 4 or sorted(shape)[2] < 16:
        return None
    return next((axis for axis in (1, 3) if shape[axis] in (1, 3)), None)


def image_tensor(random, shape, pixels):
    axis = channel_axis(shape)
    height, width = shape[2:] if axis == 1 else shape[1:3]
    resized = picture(random).resize((width, height)).convert("RGB" if shape[axis] == 3 else "L")
    levels = np.atleast_3d(resized) / 255 + random.normal(0, 0.02, (height, width, shape[axis]))
    black, white = pixels
    return np.moveaxis(black + (white - black) * levels[None], 3, axis).astype(np.float32, "C")


def sample(random, network, name, shape, dtype):
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        low, high = network.ranges.get(name, (limits.min, limits.max))
        return random.integers(low, high, shape, dtype, endpoint=True)
    if channel_axis(shape):
        return image_tensor(random, shape, network.pixels).astype(dtype)
    return random.normal(0, 0.5, shape).astype(dtype)
