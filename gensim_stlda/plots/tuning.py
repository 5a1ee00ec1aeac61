"""The tuned numbers of the plots, each with its reason."""

# A period with less than this share of the median period's documents is mostly noise, and does not set a row's scale.
SOLID_PERIOD = 0.2
# With intervals, a row is this many times as high as its peak, so that most bands fit. Judged by eye.
ROOM_FOR_INTERVALS = 1.5
