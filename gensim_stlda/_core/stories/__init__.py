"""The story tracker's loop, and the fixed-size tables that it works on."""
