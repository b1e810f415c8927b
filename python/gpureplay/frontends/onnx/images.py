"""Inputs that are images: how samples from 0 to 255 become their elements."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from . import Refusal
from .graph.tracer import Tracer
from .options import Options
from .values import Array, Operand, Sizes, Variable

CHANNEL_COUNTS = (1, 3)
TO_CHW = (0, 3, 1, 2)


@dataclass
class ImageInput:
    """The mean and the deviation are in the model's order of channels."""

    tensor: Variable
    is_chw: bool
    is_camera: bool
    bgr: bool
    scale: float
    mean: list[float]
    std: list[float]

    @property
    def frame_shape(self) -> Sizes:
        """Of a camera's bytes."""
        batch, *rest = self.tensor.shape
        return (batch, *rest[1:], rest[0]) if self.is_chw else self.tensor.shape

    def elements(self, frame: Array) -> Array:
        ordered = frame[..., ::-1] if self.bgr else frame
        values = (ordered * self.scale - np.array(self.mean)) / np.array(self.std)
        if self.tensor.dtype.kind != "f":
            limits = np.iinfo(self.tensor.dtype)
            values = np.rint(values).clip(limits.min, limits.max)
        return np.ascontiguousarray(
            values.transpose(TO_CHW) if self.is_chw else values, self.tensor.dtype
        )

    def trace(self, tracer: Tracer, frame: Variable) -> Operand:
        """Does the same as elements(), on the GPU."""
        x: Operand = frame
        if self.bgr:
            x = tracer.apply("Slice", x, *(np.array([number]) for number in (-1, -4, 3, -1)))
        x = tracer.apply("Cast", x, to=TensorProto.FLOAT)
        x = tracer.apply("Mul", x, np.float32(self.scale) / np.array(self.std, np.float32))
        x = tracer.apply("Sub", x, np.divide(self.mean, self.std, dtype=np.float32))
        if self.tensor.dtype.kind != "f":
            limits = np.iinfo(self.tensor.dtype)
            x = tracer.apply(
                "Clip",
                tracer.apply("Round", x),
                np.array(limits.min, np.float32),
                np.array(limits.max, np.float32),
            )
        x = tracer.apply("Cast", x, to=helper.np_dtype_to_tensor_dtype(self.tensor.dtype))
        return tracer.apply("Transpose", x, perm=TO_CHW) if self.is_chw else x

    def manifest_entry(self) -> dict[str, Any]:
        if self.is_camera:
            return {"resize": True, "layout": "hwc"}
        return {
            "resize": True,
            "order": "bgr" if self.bgr else "rgb",
            "scale": self.scale,
            "mean": self.mean,
            "std": self.std,
        }


def channel_count(tensor: Variable) -> int:
    """Or 0, if the tensor is not one image."""
    shape = tensor.shape
    has_samples = tensor.dtype.kind == "f" or tensor.dtype.name in ("int8", "uint8")
    if len(shape) != 4 or shape[0] != 1 or not has_samples:
        return 0
    return next((shape[axis] for axis in (1, 3) if shape[axis] in CHANNEL_COUNTS), 0)


def as_image(tensor: Variable, options: Options | None) -> ImageInput:
    channels, mean = channel_count(tensor), [128.0 if tensor.dtype == np.int8 else 0.0]
    scale = 1 / 255 if tensor.dtype.kind == "f" else 1
    image = ImageInput(tensor, tensor.shape[1] == channels, False, False, scale, mean, [1.0])
    if options:
        image.is_camera, image.bgr, image.scale = (
            options.camera,
            options.bgr,
            options.scale or scale,
        )
        image.mean, image.std = options.mean or mean, options.std or image.std
    if max(len(image.mean), len(image.std)) > channels:
        raise Refusal(
            f"an input of {list(tensor.shape)} has one channel, so --mean and --std take "
            "one number each"
        )
    return image


def image_inputs(inputs: dict[str, Variable], options: Options) -> dict[str, ImageInput]:
    """Beside a colour image, an input of one channel is likely a mask, which the options spare."""
    channels = {name: count for name, tensor in inputs.items() if (count := channel_count(tensor))}
    if options.describes_images() and not channels:
        raise Refusal(
            "--camera, --scale, --mean, --std and --bgr need an input that is one image, "
            "such as [1, 3, 224, 224]"
        )
    return {
        name: as_image(inputs[name], options if count == max(channels.values()) else None)
        for name, count in channels.items()
    }
