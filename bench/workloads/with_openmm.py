"""Twenty steps of 512 ions with particle mesh Ewald in OpenMM, and a hash of their positions."""

import hashlib
import itertools
import math
from importlib import import_module

# By name, so that the types can be checked where these are not installed.
openmm = import_module("openmm")

SIDE, SPACING = 8, 0.3  # ions, nanometres

system, force, positions = openmm.System(), openmm.NonbondedForce(), []
system.setDefaultPeriodicBoxVectors(
    *([SIDE * SPACING * (row == column) for column in range(3)] for row in range(3))
)
force.setNonbondedMethod(openmm.NonbondedForce.PME)
for index, cell in enumerate(itertools.product(range(SIDE), repeat=3)):
    system.addParticle(30)
    force.addParticle((-1) ** sum(cell), 0.28, 0.4)
    positions.append([SPACING * step + 0.01 * math.sin(index + step) for step in cell])
system.addForce(force)

integrator = openmm.VerletIntegrator(0.002)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
context.setPositions(positions)
integrator.step(20)
result = context.getState(getPositions=True).getPositions(asNumpy=True)
print("result", hashlib.sha256(result.value_in_unit(result.unit).tobytes()).hexdigest())
