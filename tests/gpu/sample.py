"""Training a small language model, with every way of launching a kernel in one step.

Attention is eager and unfused, the feed-forward layers are compiled, the logits go through a
hand-written Triton kernel, and the optimiser is a graph.
"""

import torch
from torch import nn
from torch.nn import functional

import models
from loops import capture, warm_up_for_capture
from recorder import Recorder
from soft_cap import SoftCap


def language_model(vocabulary: int, width: int) -> nn.Module:
    body = models.transformer(width, 2, models.unfused_attention, models.unfused_rms_norm)
    for layer in body:
        if isinstance(layer, models.FeedForward):
            layer.compile()
    return nn.Sequential(nn.Embedding(vocabulary, width), body,
                         nn.Linear(width, vocabulary, bias=False))


def record_sample(recorder: Recorder) -> None:
    target = recorder.target
    vocabulary = target.size(16384)
    model = language_model(vocabulary, target.size(1024)).to(target.device)
    text = torch.randint(vocabulary, (target.size(16), target.size(1024) + 1))
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4, capturable=True)

    def find_gradients() -> None:
        tokens = text.to(target.device)
        with target.autocast():
            logits = model(tokens[:, :-1])
            target.require_gpu("a Triton kernel")
            loss = functional.cross_entropy(SoftCap.apply(logits).flatten(0, 1),
                                            tokens[:, 1:].flatten())
        loss.backward()

    def update() -> None:
        optimiser.step()
        optimiser.zero_grad(set_to_none=False)  # the graph reads the same tensors each time

    find_gradients()
    warm_up_for_capture(target, update)
    with recorder.profiler() as profiler:
        replay_update = capture(update)
    recorder.save(profiler, "capture")

    def step() -> None:
        find_gradients()
        replay_update()

    recorder.record(step, steps=4, memory=True)
