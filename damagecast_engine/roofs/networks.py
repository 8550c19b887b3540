"""Running a timm network over chips, on a GPU if there is one."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Floats, Integers
from ..errors import InputError
from ..threads import slices, thread_count

try:
    import timm
    import torch
except ImportError:
    raise InputError(
        "Roofs need PyTorch. Run 'Set up the engine' with the extra 'roofs'."
    ) from None

DINOV2 = "vit_small_patch14_dinov2.lvd142m"
VGG19 = "vgg19.tv_in1k"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A transformer's middle blocks know more of lines and planes than its last one.
_BLOCKS_FROM_END = (5, 3, 1)
_BATCH = 32

torch.set_num_threads(thread_count())


def create(name: str, pretrained: bool, classes: int = 0) -> Any:
    """One of timm's own networks. A name can come from a model file, so it is never an address."""
    name = name.removeprefix("timm/")
    if not re.fullmatch(r"[\w.]+", name) or not timm.is_model(name):
        raise InputError(f"timm has no network '{name}'.")
    options = {"dynamic_img_size": True} if name.startswith("vit_") else {}
    try:
        return timm.create_model(name, pretrained=pretrained, num_classes=classes, **options).to(
            DEVICE
        )
    except (OSError, RuntimeError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"The weights of '{name}' could not be downloaded from huggingface.co: {reason}"
        ) from None


def as_input(chips: Integers) -> Any:
    """Chips as a batch of images with values from 0 to 1."""
    return torch.from_numpy(np.ascontiguousarray(chips)).to(DEVICE).permute(0, 3, 1, 2) / 255


def normalised(network: Any, images: Any) -> Any:
    """Images on the scale that the network was trained on."""
    mean, deviation = (
        torch.tensor(network.pretrained_cfg[key], device=DEVICE)[:, None, None]
        for key in ("mean", "std")
    )
    return (images - mean) / deviation


def _has_fast_bfloat16() -> bool:
    if DEVICE == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


@lru_cache(maxsize=1)
def _published(name: str, fast: bool) -> Any:
    return create(name, pretrained=True).eval().to(torch.bfloat16 if fast else torch.float32)


class Describer:
    """Turns chips into the numbers that a linear head classifies."""

    def __init__(self, name: str, weights: Mapping[str, Floats], exact: bool = False) -> None:
        self.is_frozen = not weights
        self.type = torch.bfloat16 if _has_fast_bfloat16() and not exact else torch.float32
        if self.is_frozen:
            self.network = _published(name, self.type == torch.bfloat16)
            return
        network = create(name, pretrained=False)
        try:
            shapes = {key: value.shape for key, value in network.state_dict().items()}
            network.load_state_dict(
                {key: torch.from_numpy(weights[key]).reshape(shapes[key]) for key in shapes}
            )
        except (KeyError, RuntimeError) as error:
            raise InputError(
                f"The model's weights do not fit the network '{name}' ({error})."
            ) from None
        self.network = network.eval().to(self.type)

    def views(self, chips: Integers, count: int) -> Floats:
        """The descriptions of the chips as they are, then mirrored in up to three ways."""
        mirrored = [chips, chips[:, ::-1], chips[:, :, ::-1], chips[:, ::-1, ::-1]][:count]
        return np.array(
            [
                np.vstack([self._describe(each[part]) for part in slices(len(each), _BATCH)])
                for each in mirrored
            ]
        )

    def __call__(self, chips: Integers) -> Floats:
        """The description to classify: for a frozen network, the mean of two mirror images."""
        return self.views(chips, 2 if self.is_frozen else 1).mean(axis=0)

    def _describe(self, chips: Integers) -> Floats:
        network = self.network
        with torch.inference_mode():
            images = normalised(network, as_input(chips)).to(self.type)
            try:
                if self.is_frozen and hasattr(network, "get_intermediate_layers"):
                    blocks = [len(network.blocks) - back for back in _BLOCKS_FROM_END]
                    layers = network.get_intermediate_layers(
                        images, blocks, return_prefix_tokens=True, norm=True
                    )
                    described = torch.cat(
                        [
                            part
                            for patches, first in layers
                            for part in (first[:, 0], patches.mean(1))
                        ],
                        1,
                    )
                else:
                    described = network.forward_head(
                        network.forward_features(images), pre_logits=True
                    )
            except (AssertionError, RuntimeError) as error:
                raise InputError(
                    f"The network cannot take chips of {chips.shape[1]} pixels: {error}"
                ) from None
            return described.float().cpu().numpy()
