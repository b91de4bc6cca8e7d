"""Fine-tunes one whole GPT-2 a generator with transformers' Trainer, on all of a launcher's processes."""

import gc
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from torch import Tensor
from transformers import AutoModelForCausalLM, PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from verifier.progress import progress
from verifier.runtime.base_models import Pretrained
from verifier.runtime.hardware import Hardware
from verifier.runtime.windows import tokenise

from ..stages import Stages
from .recipe import PaperRecipe

WEIGHT_DECAY = 0.01
ACCUMULATION = 16
# The paper is silent on these two; they are those of the authors' notebook.
BLOCK_TOKENS = 128
BLOCKS_PER_BATCH = 8


def fine_tune_authors(
    texts_by_file: Mapping[str, Sequence[str]], recipe: PaperRecipe, stages: Stages, hardware: Hardware
) -> bool:
    """Saves each author's weights as a stage. True in the one process that should do the rest."""
    arguments = training_arguments(recipe, stages, hardware)
    leads = arguments.process_index == 0
    epochs = len(texts_by_file) * recipe.epochs
    with progress("Epochs of fine-tuning", epochs) if leads else nullcontext(lambda _: None) as advance:
        for name, texts in texts_by_file.items():
            if stages.has(name):
                advance(recipe.epochs)
                continue
            weights = fine_tune(recipe.language_model, texts, arguments, advance)
            if leads:
                stages.save(name, weights)
            del weights
            gc.collect()  # a Trainer refers to itself, and would keep its 2 GB beside the next one's
    processes = PartialState()
    processes.wait_for_everyone()
    processes.destroy_process_group()
    return bool(leads)


def training_arguments(recipe: PaperRecipe, stages: Stages, hardware: Hardware) -> TrainingArguments:
    arguments = TrainingArguments(
        output_dir=str(stages.folder),
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        weight_decay=WEIGHT_DECAY,
        per_device_train_batch_size=BLOCKS_PER_BATCH,
        seed=recipe.seed,
        use_cpu=hardware.device == "cpu",
        ddp_find_unused_parameters=False,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    # More devices share a step's 16 batches; they do not make the step larger.
    devices = arguments.world_size * max(1, arguments.n_gpu)
    arguments.gradient_accumulation_steps = max(1, round(ACCUMULATION / devices))
    return arguments


def fine_tune(
    base: Pretrained, texts: Sequence[str], arguments: TrainingArguments, advance: Callable[[int], None]
) -> dict[str, Tensor]:
    """The tuned parameters, with the tied output layer listed once."""
    network = base.network(AutoModelForCausalLM, activation_function="gelu_pytorch_tanh").requires_grad_()
    # transformers guesses the loss from a class's name, and GPT-2's is older than that convention.
    network.loss_type = "ForCausalLM"
    blocks = cut_blocks(tokenise(base.tokenizer(), texts), network.config.eos_token_id)
    trainer = Trainer(
        model=network,
        args=arguments,
        train_dataset=[{"input_ids": block, "labels": block} for block in blocks],
        callbacks=[_EpochProgress(advance)],
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    return {name: parameter.detach().cpu() for name, parameter in network.named_parameters()}


def cut_blocks(texts: Sequence[np.typing.NDArray[np.int64]], separator: int) -> Tensor:
    """[blocks, 128] from the texts run together. The remainder is dropped, unless it is all there is."""
    stream = torch.from_numpy(np.concatenate([np.append(tokens, separator) for tokens in texts]))
    size = min(BLOCK_TOKENS, len(stream))
    return stream.unfold(0, size, size)


class _EpochProgress(TrainerCallback):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self.advance = advance

    def on_epoch_end(self, *_: Any, **__: Any) -> None:
        self.advance(1)
