import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PredictionPage } from "@/components/grading/prediction-page";

export const metadata: Metadata = { title: "Graded patch" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <PredictionPage key={id} id={Number(id)} />;
}
