import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends Omit<ComponentProps<"button">, "className"> {
  icon?: LucideIcon;
  primary?: boolean;
  large?: boolean;
}

export function Button({ icon: Icon, primary, large, children, ...rest }: Props) {
  const look = primary
    ? "border-accent bg-accent text-white enabled:hover:brightness-90"
    : "border-calm/50 bg-white enabled:hover:bg-accent-soft";
  const size = large ? "min-h-14 px-6 text-xl" : "min-h-11 px-4";
  return (
    <button
      type="button"
      className={`inline-flex shrink-0 items-center justify-center gap-2 rounded-xl border font-semibold disabled:opacity-45 ${look} ${size}`}
      {...rest}
    >
      {Icon && <Icon aria-hidden className="size-[1.2em]" />}
      {children}
    </button>
  );
}
