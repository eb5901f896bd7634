// Crampon for C++17, over the C interface of libcrampon.
//
// Errors    are thrown as crampon::Error.
// Objects   are cheap to copy, and copies share what they stand for. Each keeps alive what it needs, so they may be
//           destroyed in any order. Only batches and their schemas are move-only.
// Threads   Work runs on the calling thread. Several may use one object at once, except that a plan and a reader serve
//           one call at a time, and refuse another.

#ifndef CRAMPON_HPP
#define CRAMPON_HPP

#include "crampon/collation.hpp"
#include "crampon/scan.hpp"

#endif
