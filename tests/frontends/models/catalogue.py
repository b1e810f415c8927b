"""The networks of `make check-models`: where each comes from, and what it is fed."""

from dataclasses import dataclass, field

SEEDED = "seeded"


@dataclass(frozen=True)
class Network:
    name: str
    about: str
    # "shared", or the module of recipes that has a function with this network's name.
    source: str
    # SEEDED, "trained", or the Hugging Face repository that has the trained weights.
    weights: str = "trained"
    suffix: str = ".onnx"
    # For the inputs whose shapes the file leaves open.
    shapes: dict = field(default_factory=dict)
    # The values of black and white in an image input.
    pixels: tuple = (-2, 2)
    # The inclusive range of an integer input, where it is not that of the input's type.
    ranges: dict = field(default_factory=dict)

    @property
    def file_name(self):
        return self.name + self.suffix

    @property
    def needs_exporters(self):
        """Whether its recipe needs the `models` group of pyproject.toml."""
        return self.source != "plain" or self.weights != SEEDED


def shared(name, about, **details):
    return Network(name, about, "shared", **details)


def paddle(name, about, *shape):
    return shared(name, about, shapes={"x": shape}, pixels=(-1, 1))


def recipe(module, name, about, weights=SEEDED, **details):
    return Network(name, about, module, weights, **details)


WORDS = {"input_ids": (1000, 29000), "attention_mask": (1, 1), "token_type_ids": (0, 1)}
FEW_WORDS = {"input_ids": (0, 511)}
RESNET_18 = "timm/resnet18.a1_in1k"
MOBILENET_V2 = "timm/mobilenetv2_100.ra_in1k"

NETWORKS = [
    shared("mnist-8", "digits, opset 7", pixels=(0, 1)),
    shared("ultraface-rfb320", "face detection", pixels=(-1, 1)),
    shared("ultraface-int8", "face detection, QDQ int8", pixels=(-1, 1)),
    shared("yunet-n-320", "face detection", pixels=(0, 255)),
    shared("fastestdet", "object detection", pixels=(0, 1)),
    shared("yolox-nano", "object detection", pixels=(0, 255)),
    shared("vittrack", "tracking, a transformer"),
    shared("silero-vad", "voice activity, an LSTM"),
    paddle("ppocr-v4-det", "text detection", 1, 3, 160, 160),
    paddle("ppocr-v4-rec", "text recognition", 1, 3, 48, 160),
    paddle("ppocr-cls", "text direction", 1, 3, 48, 192),
    shared("kws-int8", "keyword spotting, TFLite int8", suffix=".tflite"),
    shared("selfie-seg", "segmentation, TFLite", suffix=".tflite", pixels=(0, 1)),
    recipe("plain", "lenet-5", "digits, opset 11"),
    recipe("plain", "gru-keywords", "keyword spotting, a GRU"),
    recipe("vision", "alexnet", "224x224"),
    recipe("plain", "alexnet-grouped", "227x227, with groups and LRN, as first published"),
    recipe("vision", "squeezenet-1-1", "224x224"),
    recipe("vision", "resnet-18", "224x224", RESNET_18),
    recipe("vision", "resnet-50", "96x96", "timm/resnet50.a1_in1k"),
    recipe("plain", "mobilenet-v1", "224x224, BatchNormalization not folded"),
    recipe("vision", "mobilenet-v2", "224x224", MOBILENET_V2),
    recipe(
        "vision", "mobilenet-v3-small", "224x224, squeeze-excite",
        "timm/mobilenetv3_small_100.lamb_in1k",
    ),
    recipe("vision", "vgg-11", "64x64, with a classifier 512 wide"),
    recipe("vision", "googlenet", "96x96"),
    recipe("vision", "densenet-bc", "32x32, 40 layers"),
    recipe("vision", "shufflenet-v2", "224x224, width 0.5"),
    recipe("vision", "efficientnet-b0", "128x128"),
    recipe("vision", "regnet-y-400mf", "128x128, grouped convolutions"),
    recipe("vision", "convnext-atto", "128x128"),
    recipe("vision", "vit-tiny", "224x224", "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k"),
    recipe("vision", "swin", "64x64, two stages"),
    recipe("vision", "lraspp", "segmentation, 128x128, dilated convolutions"),
    recipe("custom", "u-net", "segmentation, 64x64"),
    recipe("custom", "espcn", "super-resolution, 64x64"),
    recipe("custom", "style-transfer", "64x64, instance normalisation"),
    recipe("custom", "spatial-transformer", "digits, GridSample"),
    recipe("custom", "lstm-tagger", "16 tokens, two bidirectional layers", ranges=FEW_WORDS),
    recipe(
        "plain", "all-minilm-l6-v2", "sentence embedding, 32 tokens",
        "Xenova/all-MiniLM-L6-v2", shapes=dict.fromkeys(WORDS, (1, 32)), ranges=WORDS,
    ),
    recipe(
        "language", "bert-reranker", "16 tokens", "cross-encoder/ms-marco-MiniLM-L6-v2",
        ranges=WORDS,
    ),
    recipe("language", "gpt2-block", "the first block, 16 tokens", "distilbert/distilgpt2"),
    recipe("language", "t5-encoder", "two blocks, 16 tokens", "google-t5/t5-small", ranges=WORDS),
    recipe("language", "llama", "two layers, 16 tokens, grouped queries", ranges=FEW_WORDS),
    recipe("language", "whisper-tiny-encoder", "2 s of speech", "openai/whisper-tiny"),
    recipe("language", "wav2vec2", "one layer, 0.25 s of speech", "facebook/wav2vec2-base-960h"),
    recipe("narrow", "resnet-18-float16", "64x64, float16 throughout", RESNET_18),
    recipe("narrow", "resnet-18-qoperator", "96x96, QOperator uint8", RESNET_18),
    recipe("narrow", "mobilenet-v2-qdq", "128x128, QDQ int8 by channel", MOBILENET_V2),
]  # fmt: skip
BY_NAME = {network.name: network for network in NETWORKS}
