"""The engine, compiled for any processor: SSE2 on x86-64, NEON on Arm."""

include "engine.pxi"
