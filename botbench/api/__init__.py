"""The functions behind commands that join several layers."""
