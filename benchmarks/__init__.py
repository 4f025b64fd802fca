"""Speed and memory, each beside a baseline from the same run. `scripts/bench` runs them."""
