"""Records PyTorch traces for Roofwalk.

    with roofwalk.record("out") as recording:
        for batch in batches:
            train(batch)
            recording.step()

PyTorch is imported only when a recording begins.
"""

from ._recording import Recording, record

__all__ = ["Recording", "record"]
