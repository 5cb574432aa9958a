from botbench.draw.top_view import COLOURS, NAMES, rasterise

__all__ = ["COLOURS", "NAMES", "rasterise"]
