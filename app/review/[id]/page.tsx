import type { Metadata } from "next";
import type { ReactNode } from "react";
import { InstanceReview } from "@/components/review/instance-review";

export const metadata: Metadata = { title: "Review" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <InstanceReview key={id} id={id} />;
}
