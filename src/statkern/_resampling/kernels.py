"""The build of the resampling kernels that this CPU uses."""

from typing import TYPE_CHECKING

from statkern._core.cpu import load_build

if TYPE_CHECKING:
    from statkern._resampling import _draws as draws
    from statkern._resampling import _order_sums as order_sums
else:
    draws = load_build("statkern._resampling._draws")
    order_sums = load_build("statkern._resampling._order_sums")

__all__ = ["draws", "order_sums"]
