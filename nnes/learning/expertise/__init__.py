"""What a recipe adds to learning: rules, formulas, declared facts and classes, monotone effects and spellings."""
