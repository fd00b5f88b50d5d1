"""Functions that build the calls of the peers that run in a subprocess, for `peer_process.Environment.bind_call`.

This module is imported in the peers' environments, so NumPy is its only top-level dependency.
"""

from functools import partial

import numpy as np

ONNX_OPERATORS = {  # the kernels that ONNX Runtime has as one operator
    "softmax": "Softmax<axis = {axis}>",
    "log_softmax": "LogSoftmax<axis = {axis}>",
    "logsumexp": "ReduceLogSumExp<axes = [{axis}], keepdims = 0>",
    "sigmoid": "Sigmoid",
}


def build_onnx_kernel(kernel, x, axis):
    import onnx
    import onnxruntime

    element_type = "float" if x.dtype == np.float32 else "double"
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> kernel ({element_type}{list(x.shape)} x) => ({element_type}[] y) '
        f"{{ y = {ONNX_OPERATORS[kernel].format(axis=axis)}(x) }}"
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"x": x})[0]


def build_rapidstats_mean_interval(x, resample_count):
    from rapidstats import Bootstrap

    return lambda: Bootstrap(resample_count, method="percentile").mean(x)


def build_rapidstats_metric_interval(metric, y_true, scores, resample_count):
    from rapidstats import Bootstrap

    return partial(getattr(Bootstrap(iterations=resample_count, seed=0), metric), y_true, scores)


def build_rapidstats_roc_auc(y_true, scores):
    import rapidstats

    return partial(rapidstats.metrics.roc_auc, y_true, scores)


def build_numba_mean_interval(x, resample_count):
    """A `prange` over resamples, with an inlined SplitMix64 and multiply-shift indices."""
    import numba

    u64 = np.uint64

    @numba.njit(parallel=True)
    def resample_means(x, resample_count):
        means = np.empty(resample_count)
        for resample in numba.prange(resample_count):
            state, total = u64(resample) * u64(0xD1342543DE82EF95), 0.0
            for _ in range(len(x)):
                state += u64(0x9E3779B97F4A7C15)
                z = (state ^ (state >> u64(30))) * u64(0xBF58476D1CE4E5B9)
                z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
                total += x[((z ^ (z >> u64(31))) >> u64(32)) * u64(len(x)) >> u64(32)]
            means[resample] = total / len(x)
        return means

    resample_means(np.ones(2), 2)  # compiles, so that the warm-up call predicts the duration of a round
    return lambda: np.quantile(resample_means(x, resample_count), [0.025, 0.975])
