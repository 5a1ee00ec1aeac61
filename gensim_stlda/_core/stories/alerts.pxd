from libc.math cimport expf
from libc.stdint cimport int64_t

from .tables cimport MAX_EVENTS, Activity, Event, Profile, Tables


cdef int watch(Tables* tables, const Profile* document, int source, double share, list news) except -1
cdef int close_quiet_events(Tables* tables, list news) except -1


cdef inline Event* open_event(const Tables* tables, int64_t id) noexcept nogil:
    cdef Event* event = tables.events + (id & (MAX_EVENTS - 1))
    return event if id > 0 and event.id == id else NULL


cdef inline void fade(const Tables* tables, Activity* activity, double clock) noexcept nogil:
    cdef double elapsed = clock - activity.clock
    if elapsed > 0:
        # Past 80, the factor would be a slow, subnormal float.
        activity.recent *= expf(<float>-min(elapsed, 80.0))
        activity.total *= expf(<float>-min(elapsed / tables.tuning.past_windows, 80.0))
        activity.clock = clock
