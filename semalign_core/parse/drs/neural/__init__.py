"""The modules that import torch. Import them only after `require_neural` has passed."""
