"""Downloads a model from Hugging Face, and writes it as one GGUF file of 16-bit weights.

Usage: convert.py REPOSITORY FILE
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

Config = dict[str, Any]

# For each model_type, llama.cpp's architecture and its name for the way in which text is split.
FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}


def add_shape(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = {n: (text, gguf.TokenType.NORMAL) for text, n in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([tokens[n][0] for n in range(len(tokens))])
    writer.add_token_types([tokens[n][1] for n in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave(weights: np.ndarray, heads: int) -> np.ndarray:
    """llama.cpp rotates neighbouring pairs of a head's rows, where Transformers pairs its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: Config, architecture: gguf.MODEL_ARCH) -> None:
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        with safe_open(shard, framework="numpy") as tensors:
            for name in tensors.keys():
                weights = tensors.get_tensor(name)
                if name.endswith("q_proj.weight"):
                    weights = interleave(weights, config["num_attention_heads"])
                elif name.endswith("k_proj.weight"):
                    weights = interleave(weights, config["num_key_value_heads"])
                precision = np.float32 if weights.ndim == 1 else np.float16
                writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))


def convert(repository: str, target: Path) -> None:
    folder = Path(snapshot_download(repository, allow_patterns=["*.json", "*.jinja", "*.safetensors"]))
    config: Config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if config["model_type"] not in FAMILIES:
        sys.exit(f"{repository} is a {config['model_type']} model, which this can't convert. Pass a GGUF file instead.")
    architecture, splitter = FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    writer.add_name(repository)
    add_shape(writer, config)
    add_tokenizer(writer, folder, splitter)
    add_weights(writer, folder, config, architecture)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
