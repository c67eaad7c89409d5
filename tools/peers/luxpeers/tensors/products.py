"""The products of matrices. On CUDA, PyTorch hands them to cuDNN and cuBLAS."""

from functools import partial

import torch
from torch import Tensor

from luxpeers.tensors import Way

LAYOUTS = {"nhwc": torch.channels_last, "nchw": torch.contiguous_format}


def matmul(a: Tensor, b: Tensor) -> dict[str, Way]:
    return {"sgemm": partial(torch.mm, a, b, out=a.new_empty(a.shape[0], b.shape[1]))}


def apart(image: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    return torch.conv2d(image, weights, bias).relu_().permute(0, 2, 3, 1)


def fused(image: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    return torch.cudnn_convolution_relu(image, weights, bias, (1, 1), (0, 0), (1, 1), 1).permute(0, 2, 3, 1)


def conv_layer(image: Tensor, weights: Tensor, bias: Tensor) -> dict[str, Way]:
    """The inputs are put in each layout beforehand, and the output stays in it."""
    ways: dict[str, Way] = {}
    for name, layout in LAYOUTS.items():
        operands = (image.permute(0, 3, 1, 2), weights.permute(3, 0, 1, 2))
        pixels, taps = (operand.contiguous(memory_format=layout) for operand in operands)
        ways[name] = partial(apart, pixels, taps, bias)
        if image.is_cuda:
            ways[f"{name}-fused"] = partial(fused, pixels, taps, bias)
    return ways
