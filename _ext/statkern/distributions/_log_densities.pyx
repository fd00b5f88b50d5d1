"""Log densities of the families with two parameters or fewer, in float64. NaN gives NaN.

Gaussian   -z²/2 - log(sd) - log(2π)/2 with z = (x - mean)/sd, within 4 ulp of the largest term.
Laplace    -|x - loc|/scale - log(scale) - log 2, likewise.
Bernoulli  log p at 1, log1p(-p) at 0, and -inf elsewhere, within 2 ulp.
Beta       log f(m) + (a - 1)·log(x/m) + (b - 1)·log((1 - x)/(1 - m)) for the mean m, and -inf outside [0, 1].
           Near the mean the terms are of size √(a + b), and the error is a few ulp of that.
"""
from libc.math cimport INFINITY

from statkern._core.vector cimport (
    fma, lanes, load, load_first, log1p, log_nonnegative, magnitude, store, store_first, vec, where, zero_unless,
    zero_where,
)
from statkern.distributions.beta_anchor cimport anchor_of, log_density_at_anchor

ctypedef vec[double] doubles

cdef enum Family:
    GAUSSIAN
    LAPLACE
    BERNOULLI
    BETA

cdef enum:
    MOST_LANES = 8

# What the density needs of the parameters, worked out once when they are the same for every value.
cdef struct Terms:
    doubles a, b, constant, anchor, per_anchor, per_rest


cdef inline void prepare(Family family, doubles a, doubles b, Py_ssize_t distinct, Terms *terms) noexcept nogil:
    # Lanes from `distinct` on repeat the lane before.
    cdef double alphas[MOST_LANES]
    cdef double betas[MOST_LANES]
    cdef double anchors[MOST_LANES]
    cdef double constants[MOST_LANES]
    cdef Py_ssize_t lane
    terms.a, terms.b = a, b
    if family == BERNOULLI:
        terms.a, terms.b = log_nonnegative(a), log1p(-a)
    elif family == BETA:
        store(&alphas[0], a)
        store(&betas[0], b)
        for lane in range(lanes(&alphas[0])):
            if lane < distinct:
                anchors[lane] = anchor_of(alphas[lane], betas[lane])
                constants[lane] = log_density_at_anchor(alphas[lane], betas[lane], anchors[lane])
            else:
                anchors[lane], constants[lane] = anchors[lane - 1], constants[lane - 1]
        terms.a, terms.b = a - 1.0, b - 1.0
        terms.anchor, terms.constant = load(&anchors[0]), load(&constants[0])
        terms.per_anchor, terms.per_rest = doubles(1) / terms.anchor, doubles(1) / (doubles(1) - terms.anchor)
    else:
        terms.constant = -log_nonnegative(b) - (0.9189385332046728 if family == GAUSSIAN else 0.6931471805599453)


cdef inline doubles power_term(doubles exponent, doubles ratio, doubles excess) noexcept nogil:
    # exponent·log(ratio), with 0·log 0 = 0. Near 1, `excess` = ratio - 1 restores what rounding took from the ratio.
    cdef doubles lost = zero_unless(magnitude(excess) < 0.5, excess - (ratio - 1.0))
    return zero_where(exponent == 0.0, exponent * (log_nonnegative(ratio) + lost))


cdef inline doubles evaluate(Family family, doubles x, Terms *terms) noexcept nogil:
    cdef doubles z, inside
    if family == GAUSSIAN:
        z = (x - terms.a) / terms.b
        return fma(z * -0.5, z, terms.constant)
    if family == LAPLACE:
        return terms.constant - magnitude(x - terms.a) / terms.b
    if family == BERNOULLI:
        return where(x == 1.0, terms.a, where(x == 0.0, terms.b, where(x == x, doubles(-INFINITY), x)))
    z = x - terms.anchor
    inside = (
        power_term(terms.a, x * terms.per_anchor, z * terms.per_anchor)
        + power_term(terms.b, (doubles(1) - x) * terms.per_rest, -z * terms.per_rest)
        + terms.constant
    )
    return where((x >= 0.0) & (x <= 1.0), inside, where(x == x, doubles(-INFINITY), x))


cdef inline doubles fetch(const double[::1] values, Py_ssize_t start, Py_ssize_t count) noexcept nogil:
    return doubles(values[0]) if values.shape[0] == 1 else load_first(&values[start], count, doubles(0.5))


cdef object log_density(Family family, x, a, b, out):
    # Floats give a float. With `out`, each argument is an array of its length or of length 1.
    cdef Terms terms
    cdef double result
    if out is not None:
        fill(family, x, a, b, out)
        return out
    prepare(family, doubles(<double>a), doubles(<double>b), 1, &terms)
    store_first(&result, 1, evaluate(family, doubles(<double>x), &terms))
    return result


cdef void fill(Family family, const double[::1] x, const double[::1] a, const double[::1] b, double[::1] out) noexcept:
    cdef Py_ssize_t n = out.shape[0], width = lanes(&x[0]), start = 0, count
    cdef bint varies = a.shape[0] > 1 or b.shape[0] > 1
    cdef Terms terms
    with nogil:
        prepare(family, doubles(a[0]), doubles(b[0]), 1, &terms)
        if not varies and x.shape[0] == n:
            while start + width <= n:
                store(&out[start], evaluate(family, load(&x[start]), &terms))
                start += width
        while start < n:
            count = min(width, n - start)
            if varies:
                prepare(family, fetch(a, start, count), fetch(b, start, count), count, &terms)
            store_first(&out[start], count, evaluate(family, fetch(x, start, count), &terms))
            start += width


def gaussian(x, mean, sd, out=None):
    return log_density(GAUSSIAN, x, mean, sd, out)


def laplace(x, loc, scale, out=None):
    return log_density(LAPLACE, x, loc, scale, out)


def bernoulli(x, p, out=None):
    return log_density(BERNOULLI, x, p, p, out)


def beta(x, alpha, beta, out=None):
    return log_density(BETA, x, alpha, beta, out)
