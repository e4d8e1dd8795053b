"""Any model that transformers knows, on a GPU or on the processor. Only this file needs the `gpu` extra."""

import logging
import os
import sys
import threading
from pathlib import Path
from pickle import UnpicklingError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["USE_HUB_KERNELS"] = "0"  # transformers would download code from the hub, and run it

import numpy as np
import safetensors.torch
import torch
import transformers

from jobs.embedding.batching import Batch, Floats, Lanes, Shapes
from jobs.embedding.layout import WEIGHTS, DenseLayer, Layout, unusable
from jobs.embedding.memo import remembered
from jobs.embedding.model import LOWEST_COSINE, MEAN_COSINE, Model, readable
from schemas.errors import SetupError, UnavailableError

log = logging.getLogger(__name__)

GPU_BATCH_NUMBERS = 2**24  # tokens times the model's width: some hundred megabytes of activations
GPU_PAD_TO = 32
GPU_SWITCH_SECONDS = 1e-4  # each of a batch's hundreds of launches gives up the GIL, and waits this long for it


def has_gpu() -> bool:
    if not (found := bool(torch.cuda.is_available())):
        log.warning("This node has a GPU that torch cannot use, so it embeds on the processor. Check the driver.")
    return found


def on_processor(model: Model[Layout], cpus: int) -> tuple[Lanes, str]:
    torch.set_num_threads(cpus)
    return Lanes(Network(model, torch.float32), model.layout.pooling_mode, cpus=1), "torch, cpu, float32"


def on_gpu(model: Model[Layout], cache: Path, cpus: int, device: str = "cuda") -> tuple[Lanes, str]:
    """In the first type that is faithful. Some models overflow in float16.

    Launching a small model's kernels takes Python some milliseconds, however little they compute. So lengths are few
    and batches are large.
    """
    sys.setswitchinterval(GPU_SWITCH_SECONDS)
    torch.backends.cuda.enable_cudnn_sdp(False)  # cuDNN plans its attention anew for each number of rows
    shapes = Shapes(GPU_BATCH_NUMBERS // model.layout.hidden_size, GPU_PAD_TO, any_rows=True)
    reference = _reference(model, cache, cpus)
    halves = [] if model.choice.precision == "float" else [torch.float16, torch.bfloat16]
    for kind in (*halves, torch.float32):
        network = Network(model, kind)
        lanes = Lanes(network, model.layout.pooling_mode, 1, shapes)
        try:
            network.move_to(device)
            cosines = (lanes.embed(model.probe) * reference).sum(1)
            if cosines.mean() >= MEAN_COSINE and cosines.min() >= LOWEST_COSINE:
                network.is_proven = device != "cpu"
                return lanes, f"torch, {device}, {str(kind).removeprefix('torch.')}"
        except torch.OutOfMemoryError:
            raise SetupError(f"{model.choice.label} does not fit the GPU. Free some, or take a smaller one.") from None
        finally:
            if not network.is_proven:
                network.move_to("cpu")
    raise unusable(model.choice, "This GPU does not compute it as the processor does")


def _reference(model: Model[Layout], cache: Path, cpus: int) -> Floats:
    """From the processor, since a card that holds a model in 16 bits may not hold it in 32."""

    def compute() -> bytes:
        return on_processor(model, cpus)[0].embed(model.probe).tobytes()

    saved = remembered(cache / "embedding" / f"{model.recipe.recipe}.probe", compute)
    return np.fromfile(saved, np.float32).reshape(-1, model.layout.dimensions)


class Network:
    """Gives a vector for each passage of a batch. One thread launches kernels while another waits for its result."""

    def __init__(self, model: Model[Layout], kind: torch.dtype) -> None:
        self._layout, self._device, self._launching = model.layout, "cpu", threading.Lock()
        self.is_proven = False
        with readable(model.choice, safetensors.SafetensorError, UnpicklingError):
            self._encoder = _encoder(model.folder, kind)
            self._dense = torch.nn.Sequential(*(_dense(model.folder, layer) for layer in model.layout.dense))

    def __call__(self, batch: Batch) -> Floats:
        """A batch that the card has no room for is halved."""
        try:
            with self._launching, torch.inference_mode():
                vectors = self._launch(batch)
            return np.asarray(vectors.cpu().numpy(), np.float32)
        except torch.OutOfMemoryError:
            pass  # out of this clause, no traceback holds the batch's tensors
        except RuntimeError:
            if self.is_proven:  # a fault in CUDA spoils the process for good, and every document would get the blame
                log.exception("The GPU has failed, so the worker exits and Ray starts another.")
                os._exit(1)
            raise
        if len(batch.ids) == 1:
            raise UnavailableError("The GPU has no memory left for embedding. Free some.")
        halves = (np.array_split(array, 2) for array in (batch.ids, batch.mask, batch.pooling))
        return np.concatenate([self(Batch(*half)) for half in zip(*halves, strict=True)])

    def move_to(self, device: str) -> None:
        """The memory that it leaves on a card goes back to other programs."""
        with self._launching:
            self._encoder, self._dense, self._device = self._encoder.to(device), self._dense.to(device), device
        torch.cuda.empty_cache()

    def _launch(self, batch: Batch) -> torch.Tensor:
        """Padding past the model's last position is dropped."""
        ids, mask, pooling = (
            torch.from_numpy(array[:, : self._layout.max_seq_length]).to(self._device, non_blocking=True)
            for array in (batch.ids, batch.mask, batch.pooling)
        )
        tokens = self._encoder(input_ids=ids.long(), attention_mask=mask.long()).last_hidden_state.float()
        if self._layout.pooling_mode == "max":
            return self._dense(tokens.masked_fill(pooling[:, :, None] == 0, -torch.inf).amax(1))
        return self._dense(torch.bmm(pooling[:, None], tokens)[:, 0] / pooling.sum(1, keepdim=True))


def _encoder(folder: Path, kind: torch.dtype) -> torch.nn.Module:
    """transformers would fill in missing weights with random ones."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safe = {"local_files_only": True, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(folder, **safe)
    config.use_cache = False
    auto = transformers.AutoModelForTextEncoding if "t5" in config.model_type else transformers.AutoModel
    encoder, loading = auto.from_pretrained(folder, config=config, dtype=kind, output_loading_info=True, **safe)
    if missing := sorted(name for name in loading["missing_keys"] if not name.startswith("pooler.")):
        raise ValueError(f"the weights have no {missing[0]}")
    return encoder.eval()


def _dense(folder: Path, layer: DenseLayer) -> torch.nn.Module:
    if (path := folder / layer.path / WEIGHTS).exists():
        weights = safetensors.torch.load_file(path)
    else:
        weights = torch.load(path.with_name("pytorch_model.bin"), "cpu", weights_only=True)
    linear = torch.nn.Linear(layer.in_features, layer.out_features, layer.bias)
    linear.load_state_dict({name.removeprefix("linear."): weight for name, weight in weights.items()})
    return torch.nn.Sequential(linear, getattr(torch.nn, layer.activation_function.rpartition(".")[2])())
