"""Every setting, one module for each area. `veery.config.catalogue` collects them."""
