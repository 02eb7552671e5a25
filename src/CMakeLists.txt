# Each layer may use only those listed before it.
