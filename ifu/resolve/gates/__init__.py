"""Gates: reasons why a person must see a strategy's offer before it is applied."""
