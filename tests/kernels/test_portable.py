"""The compiled code needs nothing of x86."""

from functools import partial

import pytest
from llvmlite import binding

from glife.kernels import bytes, jit
from glife.kernels.simd.layout import Layout
from glife.kernels.simd.sweeps import stripe
from glife.rule import parse_rule
from glife.schedules.compiled import worker


def assembly(function, triple):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        machine = binding.Target.from_triple(triple).create_target_machine()
    except RuntimeError:
        pytest.skip(f"this llvmlite cannot target {triple}")
    return machine.emit_assembly(jit.translate(function, machine))


@pytest.mark.parametrize("triple", ["aarch64-unknown-linux-gnu", "arm64-apple-darwin"])
def test_kernel_and_barrier_build_for_aarch64(triple):
    for rows in (8, 200, 4000, 20000):
        for rule, wrap in (("life", False), ("B0246/S157", True)):
            code = assembly(partial(stripe, parse_rule(rule), Layout(rows, 4000, wrap), False), triple)
            assert ".16b" in code  # NEON
    assert ".16b" in assembly(partial(bytes.tile, parse_rule("life"), True, 99, 99), triple)
    assert "ldar" in assembly(partial(worker, False), triple)  # an atomic load


@pytest.mark.parametrize(
    ("triple", "fence"), [("x86_64-unknown-linux-gnu", "sfence"), ("arm64-apple-darwin", "dmb")]
)
def test_streamed_stores_are_fenced_before_the_barrier(triple, fence):
    assert fence in assembly(partial(worker, True), triple)
    assert fence in assembly(jit.fence, triple)
