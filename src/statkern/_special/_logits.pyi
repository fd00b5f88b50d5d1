STAGES: tuple[dict[str, dict[str, int]], dict[str, dict[str, int]]]
