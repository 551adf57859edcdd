"""Soups of densities from 0.1 to 0.7 decay to nearly the same ash. Writes density.png."""

import matplotlib.pyplot as plt

import parlife

SIDE = 1024

figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
for start in [0.05, 0.1, 0.2, 0.5, 0.7, 0.8]:
    life = parlife.Simulation.soup(start, (SIDE, SIDE), seed=1)
    series = life.series(10_000)
    density = series["population"] / SIDE**2
    print(f"from {start:.2f} to {density[-1]:.4f}")
    axes.loglog(series["generation"][1:], density[1:], label=f"{start:.2f}")

axes.set(xlabel="Generation", ylabel="Density", title=f"Soups on a {SIDE} × {SIDE} torus")
figure.legend(title="First density", loc="outside right upper")
figure.savefig("density.png")
