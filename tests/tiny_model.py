"""A tiny BERT with random weights, and its forward pass written plainly."""

import json
import math
import string

import numpy as np
from safetensors.numpy import save_file

WIDTH = 32
HEADS = 4
LAYERS = 3
POSITIONS = 24
LETTERS = string.ascii_letters + string.digits + "абвгдежзиклмнопрсту"
SUBWORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,[]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
DISTILLED = {
    "encoder.": "transformer.",
    "attention.output.LayerNorm": "sa_layer_norm",
    "attention.output.dense": "attention.out_lin",
    "self.query": "q_lin",
    "self.key": "k_lin",
    "self.value": "v_lin",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def random_weights(seed=0):
    rng = np.random.default_rng(seed)
    weights = {}
    for name, rows in (("word", len(SUBWORDS)), ("position", POSITIONS), ("token_type", 2)):
        scale = 1 if name == "word" else 0.3
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(size=(rows, WIDTH)) * scale
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        shapes |= {
            f"{layer}.attention.{part}": (WIDTH, WIDTH)
            for part in ("self.query", "self.key", "self.value", "output.dense")
        }
        shapes |= {f"{layer}.intermediate.dense": (2 * WIDTH, WIDTH), f"{layer}.output.dense": (WIDTH, 2 * WIDTH)}
        shapes |= {f"{layer}.{part}.LayerNorm": (WIDTH,) for part in ("attention.output", "output")}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(len(shape) == 1, 0.15, shape)
        weights[f"{name}.bias"] = rng.normal(0, 0.1, shape[0])
    return {name: values.astype(np.float32) for name, values in weights.items()}


def write_model(folder, kind="bert", pooling=None, seed=0):
    """Write the same network in the layout of each `kind` of checkpoint."""
    weights = {}
    config = {"model_type": kind, "vocab_size": len(SUBWORDS), "max_position_embeddings": POSITIONS}
    sizes = (
        ("n_layers", "n_heads", "dim", "hidden_dim")
        if kind == "distilbert"
        else ("num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size")
    )
    config |= dict(zip(sizes, (LAYERS, HEADS, WIDTH, 2 * WIDTH), strict=True))
    network = random_weights(seed)
    if kind == "distilbert":  # It has no segments.
        network["embeddings.position_embeddings.weight"] += network.pop("embeddings.token_type_embeddings.weight")[0]
    for name, values in network.items():
        for old, new in DISTILLED.items() if kind == "distilbert" else ():
            name = name.replace(old, new)
        if kind == "xlm-roberta" and "position" in name:
            values = np.vstack([9 * values[:2], values])  # Its first two positions are never used.
            config["max_position_embeddings"] = POSITIONS + 2
        weights[f"{kind.removeprefix('xlm-')}.{name}"] = values
    files = {"config.json": config, "tokenizer_config.json": {"do_lower_case": False}}
    if pooling:
        files["modules.json"] = [
            {"type": "models.Pooling", "path": "1_Pooling"},
            {"type": "models.Dense", "path": "2_Dense"},
        ]
        files["1_Pooling/config.json"] = {"pooling_mode_cls_token": pooling == "cls"}
        files["2_Dense/config.json"] = {"activation_function": "torch.nn.modules.activation.Tanh"}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    if pooling:
        save_file({"linear.weight": np.eye(WIDTH, k=1, dtype=np.float32)}, folder / "2_Dense/model.safetensors")
    save_file(weights, folder / "model.safetensors")
    (folder / "vocab.txt").write_text("\n".join(SUBWORDS), "utf-8")
    return folder


def hidden_states(text):
    """Return each layer's vectors for blank-separated words of letters, with the two marks around them."""
    weights = random_weights()
    pieces = [
        "[CLS]",
        *(("##" if n else "") + letter for word in text.split() for n, letter in enumerate(word)),
        "[SEP]",
    ]

    def dense(rows, name):
        return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(rows, name):
        rows = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
        return rows * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, segment = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    states = [norm(word[list(map(SUBWORDS.index, pieces))] + position[: len(pieces)] + segment[0], "embeddings")]
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        query, key, value = (
            dense(states[-1], f"{layer}.attention.self.{part}").reshape(len(pieces), HEADS, -1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(np.einsum("ihd,jhd->hij", query, key) / math.sqrt(WIDTH / HEADS))
        mixed = np.einsum("hij,jhd->ihd", attention / attention.sum(axis=2, keepdims=True), value).reshape(-1, WIDTH)
        rows = norm(states[-1] + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(rows, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        states.append(norm(rows + dense(wide, f"{layer}.output.dense"), f"{layer}.output"))
    return states
