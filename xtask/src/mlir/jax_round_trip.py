"""Exports a model with JAX, takes it through irloom, and has JAX run what comes back.

Usage: jax_round_trip.py IRLOOM, in an empty folder.
"""

import dataclasses
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

jax.config.update("jax_platforms", "cpu")
DICE = np.random.default_rng(1)
WEIGHTS = DICE.normal(size=(16, 32)).astype(np.float32)
KERNEL = DICE.normal(size=(1, 1, 3)).astype(np.float32)
MASK = DICE.random(32) > 0.5
ROWS = NamedSharding(Mesh(jax.devices()[:1], ("rows",)), PartitionSpec("rows"))


def model(batch: jax.Array) -> tuple[jax.Array, ...]:
    """Has tensors of several types, a loop, regions, enumerations, a custom call and a sharding."""
    batch = jax.lax.with_sharding_constraint(batch, ROWS)
    hidden = jnp.where(MASK, jnp.tanh(batch @ WEIGHTS), 0.95)
    smooth = jax.lax.conv(hidden[:, None, :], KERNEL, (1,), "SAME")[:, 0, :]
    _, running = jax.lax.scan(lambda total, row: (total * 0.5 + row, total), jnp.zeros(32), smooth)
    coarse = running.astype(jnp.bfloat16) * jnp.bfloat16(1.5)
    factor = jnp.linalg.cholesky(batch @ batch.T + jnp.eye(4))
    return jax.nn.softmax(coarse.astype(jnp.float32)), jnp.argsort(smooth), jnp.fft.rfft(hidden) * 1j, factor


def irloom(*words: str) -> None:
    subprocess.run([sys.argv[1], *words], check=True)


def main() -> None:
    batch = DICE.normal(size=(4, 16)).astype(np.float32)
    exported = jax.export.export(jax.jit(model))(batch)
    expected = exported.call(batch)
    Path("exported.mlirbc").write_bytes(exported.mlir_module_serialized)
    irloom("dis", "exported.mlirbc", "-o", "model.mlir")
    irloom("as", "model.mlir", "-o", "from-text.mlirbc")
    irloom("as", "exported.mlirbc", "-o", "from-bytecode.mlirbc")

    def run(name: str) -> list[np.ndarray]:
        again = dataclasses.replace(exported, mlir_module_serialized=Path(name).read_bytes())
        return [np.asarray(result) for result in again.call(batch)]

    for name in "from-text.mlirbc", "from-bytecode.mlirbc":
        for got, want in zip(run(name), expected, strict=True):
            np.testing.assert_array_equal(got, want)

    # The numbers do come from irloom's file: an edit of the text changes them.
    Path("edited.mlir").write_text(Path("model.mlir").read_text().replace("0.949999988", "0.25"))
    irloom("as", "edited.mlir")
    assert not np.array_equal(run("edited.mlirbc")[0], expected[0])


if __name__ == "__main__":
    main()
