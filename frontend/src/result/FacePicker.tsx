import { useId } from "react";

import type { Face } from "../api/types";
import { VerdictTag } from "../ui/VerdictTag";

interface Props {
  faces: Face[];
  selected: Face;
  onSelect: (face: Face) => void;
}

export function FacePicker({ faces, selected, onSelect }: Props) {
  const group = useId();
  return (
    <div
      role="radiogroup"
      aria-label="Faces"
      className="-m-1.5 flex max-h-30 shrink-0 flex-wrap gap-2 overflow-y-auto p-1.5"
    >
      {faces.map((face) => (
        <label
          key={face.id}
          className="relative flex shrink-0 cursor-pointer items-center gap-2 rounded-full border-2 border-line bg-white p-1 pr-4 text-lg font-semibold outline-offset-2 outline-accent has-checked:border-ink  has-focus-visible:outline-3"
        >
          <input
            type="radio"
            name={group}
            checked={face === selected}
            onChange={() => onSelect(face)}
            className="absolute inset-0 cursor-pointer opacity-0"
          />
          <img src={face.thumbnail} alt="" className="size-8 rounded-full object-cover" />
          Face {face.id} <VerdictTag verdict={face.verdict} />
        </label>
      ))}
    </div>
  );
}
