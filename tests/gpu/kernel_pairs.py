"""Workloads whose fix changes the GPU's kernels. Each is built with the fix or without it."""

import torch
from torch import nn

import models
from loops import for_inference, trainer
from target import Step, Target


def attention(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    attend = models.fused_attention if fixed else models.unfused_attention
    model = for_inference(target, models.transformer(width, attend=attend))
    x = target.random(target.size(8), target.size(2048), width)
    return lambda: model(x)


def norm(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    normalise = models.fused_rms_norm if fixed else models.unfused_rms_norm
    model = for_inference(target, models.transformer(width, normalise=normalise))
    x = target.random(target.size(32), target.size(1024), width)
    return lambda: model(x)


def softmax(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    head = nn.Linear(width, target.size(32768), bias=False)
    model = for_inference(target, nn.Sequential(models.FeedForward(width), head))
    x = target.random(target.size(16384), width)
    return lambda: model(x).softmax(-1) if fixed else models.unfused_softmax(model(x))


def tf32(target: Target, fixed: bool) -> Step:
    torch.set_float32_matmul_precision("high" if fixed else "highest")
    width = target.size(1024)
    train = trainer(target, models.perceptron(width).to(target.device), autocast=False)
    x = target.random(target.size(16384), width, dtype=torch.float32)
    return lambda: train(x)


def bf16(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    train = trainer(target, models.transformer(width, layers=1).to(target.device), autocast=fixed)
    x = target.random(target.size(32), target.size(1024), width, dtype=torch.float32)
    return lambda: train(x)


def channels_last(target: Target, fixed: bool) -> Step:
    layout = torch.channels_last if fixed else torch.contiguous_format
    model = models.convnet(target.size(128)).to(target.device, memory_format=layout)
    train, side = trainer(target, model), target.size(224)
    images = target.random(target.size(256), 3, side, side).contiguous(memory_format=layout)
    return lambda: train(images)


def fused_optimiser(target: Target, fixed: bool) -> Step:
    width = target.size(4096)
    model = models.perceptron(width).to(target.device)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5, foreach=not fixed, fused=fixed)
    train, x = trainer(target, model, optimiser), target.random(target.size(2048), width)
    return lambda: train(x)


def compiled(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    model = for_inference(target, models.transformer(width, normalise=models.unfused_rms_norm))
    run = torch.compile(model) if fixed else model
    x = target.random(target.size(8), target.size(1024), width)
    return lambda: run(x)
