"""The model in static int8, made by NNCF as sentence-transformers has it made, but calibrated on the documents."""

import nncf
import openvino as ov
from sentence_transformers import SentenceTransformer

FOLDER = "int8"
CALIBRATION_TEXTS = 32


def quantise(path: str, texts: list[str]) -> str:
    """Gives the folder of a model for the `openvino` backend."""
    model = SentenceTransformer(path, device="cpu", backend="openvino")
    model.save_pretrained(FOLDER)
    inputs = [
        dict(model.tokenizer(text, truncation=True, return_token_type_ids=True, return_tensors="np"))
        for text in texts[:CALIBRATION_TEXTS]
    ]
    quantised = nncf.quantize(
        model.transformers_model.model,
        nncf.Dataset(inputs),
        preset=nncf.QuantizationPreset.MIXED,
        model_type=nncf.ModelType.TRANSFORMER,
        advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.DISABLE),
    )
    ov.save_model(quantised, f"{FOLDER}/openvino/openvino_model.xml", compress_to_fp16=False)
    return FOLDER
