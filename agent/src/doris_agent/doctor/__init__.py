"""`doris-agent doctor`: first contact with the proxy, the key and each model."""

from doris_agent.doctor.checkup import examine

__all__ = ["examine"]
