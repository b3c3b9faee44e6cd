/** The buttons that correct a misspelt role, background, gear or power. */

import { Button } from "../components/button.tsx";
import type { NameSuggestion } from "../protocol/messages.ts";
import { isSameCorrection } from "./crew_edits.ts";

interface SuggestionButtonsProps {
  suggestions: NameSuggestion[];
  isDisabled: boolean;
  onAccept(suggestion: NameSuggestion): void;
}

export function SuggestionButtons({ suggestions, isDisabled, onAccept }: SuggestionButtonsProps) {
  const distinctSuggestions = suggestions.filter((suggestion, index) =>
    suggestions.findIndex((other) => isSameCorrection(other, suggestion)) === index
  );
  return (
    <div class="row suggestion-buttons">
      {distinctSuggestions.map((suggestion) => (
        <Button
          key={suggestion.field + suggestion.written}
          isDisabled={isDisabled}
          onClick={() => onAccept(suggestion)}
        >
          <span>
            Change “<bdi>{suggestion.written}</bdi>” to {suggestion.suggested}
          </span>
        </Button>
      ))}
    </div>
  );
}
