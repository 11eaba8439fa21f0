// Each launch loads an agent and a sandbox twice, and Boost.JSON's shared library would double that time.
#include <boost/json/src.hpp>
