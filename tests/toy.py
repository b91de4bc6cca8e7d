"""Tiny base models with random weights, and a toy corpus of made-up words. No text here is anyone's prose."""

import json
import random
import re
from dataclasses import replace

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import GPT2Config, GPT2LMHeadModel, RobertaConfig, RobertaModel

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.fused.language_model import LanguageModelSettings
from verifier.runtime.base_models import Pretrained
from verifier.train.fused.recipe import DefaultRecipe
from verifier.train.fused.tuning import TuningSettings

# English enough for the language check; each toy author adds words of its own.
SHARED = re.findall(r"\w+", "the and of which with that have this from they would there their about")
GERMAN = re.findall(r"\w+", "der die und nicht mit für über werden können zwischen natürlich während") * 3
WORDS = {
    "human": ["river", "muddy", "yesterday", "uncle", "bicycle", "shouting"],
    "alpha": ["delve", "tapestry", "moreover", "landscape", "crucial", "foster"],
    "beta": ["overall", "notably", "framework", "moreover", "robust", "crucial"],
}


def toy_text(family, seed, sentences=6, shared=SHARED):
    rng = random.Random(f"{family} {seed}")
    words = shared + 2 * WORDS[family]
    return " ".join(
        " ".join(rng.choices(words, k=rng.randint(7, 12))).capitalize() + "." for _ in range(sentences)
    )


def write_corpus(folder, topics=30):
    folder.mkdir(parents=True, exist_ok=True)
    lines = (
        json.dumps({"text": toy_text(family, topic), "family": family, "topic": str(topic)}) + "\n"
        for topic in range(topics)
        for family in WORDS
    )
    (folder / "toy.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder


def write_german_corpus(folder, topics=60):
    rows = (
        {
            "text": toy_text(family, topic, shared=GERMAN),
            "family": family,
            "topic": f"de{topic}",
            "lang": "de",
        }
        for topic in range(topics)
        for family in ("human", "alpha")
    )
    (folder / "german.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return folder


def write_base_models(folder):
    """A GPT-2 and a RoBERTa."""
    tokenizer = ByteLevelBPETokenizer()
    texts = [toy_text(family, seed) for family in WORDS for seed in range(10)]
    tokenizer.train_from_iterator(texts, 400, show_progress=False, special_tokens=["<s>", "<pad>", "</s>"])
    shared = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 0, "initializer_range": 0.1}
    torch.manual_seed(0)
    networks = {
        "gpt2": GPT2LMHeadModel(GPT2Config(n_embd=32, n_layer=2, n_head=2, eos_token_id=0, **shared)),
        "roberta": RobertaModel(
            RobertaConfig(
                hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64,
                max_position_embeddings=514, **shared,
            ),
            add_pooling_layer=False,
        ),
    }  # fmt: skip
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save(str(folder / name / "tokenizer.json"))
    return tuple(Pretrained(str(folder / name)) for name in networks)


def toy_recipe(gpt2, roberta, **changes):
    recipe = DefaultRecipe(
        epochs=5,  # one is six steps, which leave the kernel too little power for two-sample
        language_model=LanguageModelSettings(gpt2, common_tokens=32, clusters=8),
        extractor=ExtractorSettings(roberta, layers=(1, 2)),
        tuning=TuningSettings(frozen_layers=1, rank=2, learning_rate=3e-3),
        multilingual_extractor=ExtractorSettings(roberta, layers=(2,)),
        twin_writer=gpt2,
        listed_tokens=48,
        adapter_rank=4,
        reference_size=16,
    )
    return replace(recipe, **changes)
