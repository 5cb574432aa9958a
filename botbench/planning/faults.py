from botbench.planning.host import Fault, fault_from

__all__ = ["Fault", "fault_from"]
