/* dwfind reads no header, so it does not know that this returns. */
#define LEAVE_IF(c) if (c) return -7
