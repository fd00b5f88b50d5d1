"""Print the coefficients in _ext/statkern/_core/vector.hpp: ``python benches/special_polynomials.py``.

Each is an interpolant at Chebyshev nodes, which comes within a bit of the minimax polynomial of its degree.
"""

import mpmath as mp
import numpy as np

mp.mp.dps = 50


def exp_tail(r):
    """(e^r - 1 - r) / r²"""
    return mp.hyp1f1(1, 3, r) / 2


def atanh_tail(w):
    """(2 atanh(z) - 2z) / z³ at w = z²"""
    return 2 * mp.hyp2f1(1, 1.5, 2.5, w) / 3


FITS = [  # name, function, interval, number of coefficients in float32 and in float64
    ("exp_tail", exp_tail, [-0.3467, 0.3467], 5, 10),
    ("exp_tail_narrow", exp_tail, [-0.02167, 0.02167], 2, 5),
    ("atanh_tail", atanh_tail, [0, 0.1112], 5, 11),
    ("atanh_tail_narrow", atanh_tail, [0, 0.02944], 3, 7),
]

if __name__ == "__main__":
    for name, function, interval, *counts in FITS:
        for dtype, count in zip((np.float32, np.float64), counts, strict=True):
            coefficients, error = mp.chebyfit(function, interval, count, error=True)
            print(f"{name}, {dtype.__name__}, error {float(error):.1e}:")
            print("   ", ", ".join(str(dtype(float(c))) for c in coefficients))
    for dtype, count in (np.float32, 32), (np.float64, 16):
        print(f"roots of two, {dtype.__name__}:")
        print("   ", ", ".join(str(dtype(float(2 ** (mp.mpf(j) / count)))) for j in range(count)))
