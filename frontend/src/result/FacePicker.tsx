import { useId } from "react";

import type { Face, Report } from "../api/types";
import { VerdictTag } from "../ui/VerdictTag";

interface Props {
  report: Report;
  selected: Face;
  onSelect: (face: Face) => void;
}

export function FacePicker({ report, selected, onSelect }: Props) {
  const group = useId();
  return (
    <div role="radiogroup" aria-label="People" className="-m-1.5 mb-1 flex gap-2 overflow-x-auto p-1.5">
      {report.faces.map((face) => (
        <label
          key={face.id}
          className="relative flex shrink-0 cursor-pointer items-center gap-2 rounded-full border-2 border-transparent bg-paper p-1 pr-4 text-lg font-semibold outline-offset-2 outline-accent has-checked:border-ink has-checked:bg-white has-focus-visible:outline-3"
        >
          <input
            type="radio"
            name={group}
            checked={face === selected}
            onChange={() => onSelect(face)}
            className="absolute inset-0 cursor-pointer opacity-0"
          />
          <img src={face.thumbnail} alt="" className="size-8 rounded-full object-cover" />
          Person {face.id} <VerdictTag verdict={face.verdict} />
          {face.id === report.deciding_face && (
            <span className="text-base font-normal text-quiet">decided the verdict</span>
          )}
        </label>
      ))}
    </div>
  );
}
