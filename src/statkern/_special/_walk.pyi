WALKERS: tuple[dict[str, int], dict[str, int]]
